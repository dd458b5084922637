"""Tell the partitions in a table from its counts, covariates, notes and known classes.

No one sign suffices: a tissue may agree with the clusters, and a poor member may not. So names and values
rule out what they can, the columns that are plainly partitions serve as references, and any other column
must be of their series or agree with them.
"""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from .agreement import ColumnAgreement
from .coded import CodedTable
from .contents import Content, content, highest_number
from .names import Role, family, roles

_CLOSE = 0.5
# The share of the references' own agreement that a column must reach, if its name stands out and if not.
_STRICT, _LENIENT = 0.4, 0.15
_FAINT = 0.25
_LOPSIDED = 0.8
_LABELS = (Content.CODES, Content.WORDS)
_TRUTH = f"is named like {Role.TRUTH.value}"
_LONE = "stands apart from the series, like a known truth"


class Verdict(NamedTuple):
    """The names of a table's partitions, and what is wrong with each other column."""

    partitions: list[Hashable]
    others: dict[Hashable, str]

    @property
    def truth(self) -> Hashable | None:
        """The other column that is most likely a known truth."""
        return next((name for name, reason in self.others.items() if reason in (_TRUTH, _LONE)), None)

    @property
    def complaint(self) -> str:
        """A sentence that names the first few other columns."""
        reasons = [f"{name!r} {reason}" for name, reason in self.others.items()]
        rest = f"; and {len(reasons) - 6:,} more" if len(reasons) > 6 else ""
        subject = "Not every column is" if self.partitions else "No column is"
        return f"{subject} a clustering: {'; '.join(reasons[:6])}{rest}."


def classify_columns(table: CodedTable) -> Verdict:
    """Sort a table's columns. One without any label is harmless, and counts as a partition."""
    candidates = _Candidates(table)
    candidates.rule_out_by_name()
    if not candidates.is_settled():
        candidates.rule_out_annotations()
        references = candidates.find_references()
        candidates.rule_out_by_values(references)
        candidates.rule_out_unrelated(references)
        candidates.rule_out_lone_name()
    reasons = dict(sorted(candidates.reasons.items()))
    partitions = [name for at, name in enumerate(table.names) if at not in reasons and candidates.holds]
    return Verdict(partitions, {table.names[at]: reason for at, reason in reasons.items()})


class _Candidates:
    """The columns that are still in question, and why the others are not."""

    def __init__(self, table: CodedTable) -> None:
        self.table, self.agreement, self.role = table, ColumnAgreement(table), roles(table.names)
        self.series = [family(name) for name in table.names]
        self.holds = {
            at: content(values, table.n_rows) for at, values in enumerate(table.values) if len(values)
        }
        self.reasons: dict[int, str] = {}

    @property
    def named(self) -> list[int]:
        return [at for at in self.holds if self.role[at] is Role.PARTITION]

    @property
    def plain(self) -> list[int]:
        return [at for at, kind in self.holds.items() if kind in _LABELS]

    def rule_out(self, column: int, reason: str | None = None) -> None:
        kind = self.holds.pop(column)
        self.reasons[column] = reason or f"holds {kind.value}"

    def rule_out_by_name(self) -> None:
        for at, kind in list(self.holds.items()):
            if self.role[at] in (Role.TRUTH, Role.COVARIATE) and kind in _LABELS:
                self.rule_out(at, f"is named like {self.role[at].value}")
            elif self.role[at] in (Role.TRUTH, Role.COVARIATE) or kind is Content.MEASUREMENTS:
                self.rule_out(at)

    def is_settled(self) -> bool:
        """Whether names vouch for all that is left, as they do in most ensembles."""
        is_one_series = len({self.series[at] for at in self.holds}) == 1 and self.plain == [*self.holds]
        return is_one_series or self.named == [*self.holds]

    def rule_out_annotations(self) -> None:
        """Programs number their clusters. Words beside them come from someone who knew the samples."""
        words = [at for at, kind in self.holds.items() if kind is Content.WORDS]
        coded = [at for at in self.plain if at not in words]
        uses = Counter(self.series[at] for at in coded)
        is_majority = len(coded) >= 2 * len(words)
        programs = self.named or [at for at in coded if is_majority or uses[self.series[at]] > 1]
        if programs and {*programs}.isdisjoint(words):
            own = {self.series[at] for at in programs}
            for at in words:
                if self.series[at] not in own:
                    self.rule_out(at)

    def find_references(self) -> list[int]:
        """The columns named as clusterings, or else the largest group, with all that agree closely."""
        plain = self.plain
        seeds = self.named or self.agreement.largest_group(
            plain or [*self.holds], _FAINT if plain else _CLOSE
        )
        references = self.agreement.grown(self._with_series(seeds), [*self.holds], _CLOSE)
        # Where nothing agrees, only values can tell.
        return self._with_series(references or plain)

    def rule_out_by_values(self, references: list[int]) -> None:
        """Counts and ids pass for tiny clusters only if they agree, or if the others are as fine."""
        values = self.table.values
        fine = [at for at in self.holds if 2 * len(values[at]) > self.table.n_rows]
        highest = {at: highest_number(values[at]) for at in fine}
        is_linkage = not {*fine}.isdisjoint(references)
        for at in {*self.holds} - {*references, *self.plain}:
            links_nothing = is_linkage and self.holds[at] is Content.IDS and values[at].dtype.kind in "iu"
            # In an excerpt, fine members join too few pairs to agree, but are still numbered alike.
            top = highest.get(at)
            n_alike = sum(top / 3 < other < 3 * top for other in highest.values() if other) if top else 0
            is_usual = n_alike > max(1, len(self.table.names) / 2) and not self.agreement.can_agree(at)
            if not (links_nothing or is_usual):
                self.rule_out(at)

    def rule_out_unrelated(self, references: list[int]) -> None:
        """Rule out the columns that could show some agreement with the references, and do not."""
        if not (doubtful := sorted({*self.plain} - {*references})):
            return
        # Where members bear arbitrary names and nothing else is amiss, such a name is no sign of anything.
        arbitrary = {self.series[at] for at in {*references} - {*self.named}} - {
            self.series[at] for at in self.named
        }
        is_lenient = len(arbitrary) > (0 if self.named else 1) and {*self.reasons.values()} <= {_TRUTH}
        least = (_LENIENT if is_lenient else _STRICT) * max(_FAINT, self.agreement.strength(references))
        alphabet = {at: frozenset(self.table.values[at]) - {-1} for at in references + doubtful}
        for at in {*doubtful} - {*self.agreement.grown(references, doubtful, least)}:
            # A poor member uses the labels that the others use, or puts nearly all samples in one cluster.
            n_alike = sum(alphabet[at] == alphabet[member] for member in references)
            is_poor_member = n_alike > max(1, len(references) / 2) and len(alphabet[at]) > 5
            is_poor_member |= is_lenient and (n_alike > 0 or self.agreement.largest_share(at) >= _LOPSIDED)
            if self.agreement.can_agree(at) and not is_poor_member:
                self.rule_out(at, "is unrelated to the clusterings")

    def rule_out_lone_name(self) -> None:
        """One other name beside ``run1``, ``run2``, ``run3`` and so on is most often that of the truth."""
        uses = Counter(self.series[at] for at in self.holds).most_common()
        if len(uses) == 2 and uses[0][1] >= 3 and "0" in uses[0][0] and uses[1][1] == 1:
            lone = self.series.index(uses[1][0])
            if lone in self.holds and self.role[lone] is not Role.PARTITION:
                self.rule_out(lone, _LONE)

    def _with_series(self, group: list[int]) -> list[int]:
        own, kinds = {self.series[at] for at in group}, {self.holds[at] for at in group}
        fits = [at for at, kind in self.holds.items() if kind is not Content.COUNTS or kind in kinds]
        return list(dict.fromkeys(group + [at for at in fits if self.series[at] in own]))
