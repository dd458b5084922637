"""What a column's name says about its content."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from enum import Enum
from functools import lru_cache


class Role(Enum):
    """The kinds of column that names tell apart."""

    PARTITION = "a clustering"
    TRUTH = "a known truth"
    COVARIATE = "a covariate"
    UNKNOWN = "anything"


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words.split())})s?\b")


_ALGORITHM = _any_of(r"""
    \w*leiden\w* \w*louvain\w* \w*means\w* km \w*medoid pam clara ward \w*linkage hc hac hierarchical agnes
    diana agglomerative \w*dbscan optics birch spectral gmm mixture affinity mean.?shift nmf som flowsom
    phenograph infomap walktrap mcl metis snn wsnn res sc.0 bayesspace \w*clust\w* kmodes genie
""")
_PARTITION = _any_of(r"partition community communities consensus bin k.0 run.0 seed.0 resolution.0 draw.0")
_TRUTH = _any_of(r"\w*truth true gold gt known actual planted")
_CLASSES = _any_of(r"""
    class classes cell.?type \w*annotation annot annotated species diagnosis subtype reference target
    cell.ontology predicted.id lineage expert manual
""")
_COVARIATE = _any_of(r"""
    batch batches sex gender age donor patient subject individual sample specimen ident condition treatment
    tissue organ disease genotype phase cell.cycle stim timepoint time date day year plate well lane library
    chemistry platform site cohort study dataset ethnicity race(?!.id) count gene umi read depth percent pct
    doublet barcode cell region stage grade status origin note comment remark description
""")
_QUANTITY = re.compile(r"\b(?:size|score|prob|probability|confidence|silhouette|distance|uncertainty)$")
_SETTING = re.compile(r"seed|resolution|method|algorithm|name|index|id|unnamed 0|(?:is|has) .+")
_THINGS = "sample|cell|patient|subject|specimen|obs|observation|object|item|node|row|record|case"
_SAMPLE = re.compile(rf"#? ?(({_THINGS})s?|(({_THINGS})[ _.-]?)?(id|name|barcode)s?)", re.IGNORECASE)
_CELL_ID = re.compile(r"(?i:cell)[ _.-]?\d+|.*[ACGT]{12,}.*")
_SAMPLE_ID = re.compile(rf"(?i:{_THINGS})[ _.-]?\d+|(?:GSM|[SED]RR|SAMN)\d+|TCGA[-.].+")
_BARE_LABEL = re.compile(r"labels?|category|group|entity|layer|type")


def roles(names: Sequence[Hashable]) -> list[Role]:
    """The role that each name suggests, in the company of the others."""
    found = [_role(str(name)) for name in names]
    if any(role is Role.PARTITION for role, _ in found):
        return [role for role, _ in found]
    # A word that most columns bear, as in class_1, class_2 and so on, is what this table calls its members.
    uses = Counter(word for _, word in found)
    return [
        Role.UNKNOWN if word == "label" or uses[word] > max(1, len(names) / 2) else role
        for role, word in found
    ]


def names_algorithm(name: Hashable) -> bool:
    """Whether a name is one that only a clustering would have."""
    return _role(str(name))[0] is Role.PARTITION


def names_classes(name: Hashable) -> bool:
    """Whether a name is that of known classes, or of an earlier clustering."""
    is_clustering = words(str(name)) in ("cluster", "clusters", "leiden", "louvain")
    return is_clustering or _role(str(name))[0] is Role.TRUTH


def names_sample(name: Hashable) -> bool:
    """Whether a name is one that a column of sample ids usually has."""
    return _SAMPLE.fullmatch(str(name)) is not None


def is_cell_id(name: Hashable) -> bool:
    """Whether a name is such as ``cell_7`` or a barcode, which no partition would have."""
    return _CELL_ID.fullmatch(str(name)) is not None


def may_be_sample_id(name: Hashable) -> bool:
    """Whether a name is such as ``sample_7`` or ``subject_7``. A draw or a rater may have it too."""
    return _SAMPLE_ID.fullmatch(str(name)) is not None


@lru_cache(4096)
def family(name: Hashable) -> str:
    """What the names in a series have in common: ``run1`` and ``run2``, or ``a`` and ``b``."""
    return re.sub(r"\b[a-z]$", "a", words(str(name).rpartition(":")[2]))


def names_edge(first: Hashable, second: Hashable) -> bool:
    """Whether two names are those of an edge's ends."""
    ends = ["from,to", "source,target", "src,dst", "src,dest", "src,tgt", "node,node", "vertex,vertex"]
    both = f"{words(str(first))},{words(str(second))}"
    return re.sub(r"\b(?:0|[ab]|id|(?<=\w )node)\b| ", "", both) in ends


def words(name: str) -> str:
    """Lower-case words with a space between them, and 0 for each number."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return " ".join(re.findall(r"[^\W\d_]+|0", re.sub(r"\d+(?:\.\d+)?", "0", parted)))


@lru_cache(4096)
def _role(name: str) -> tuple[Role, str]:
    """A name's role, and the word that gives it. Of a name such as ``file:column``, the file says less."""
    whole, own = words(name), words(name.rpartition(":")[2])
    for role, match in [
        (Role.COVARIATE, _QUANTITY.search(own) or _SETTING.fullmatch(own)),
        (Role.TRUTH, _TRUTH.search(whole)),
        (Role.PARTITION, _ALGORITHM.search(own) or _PARTITION.search(own)),
        (Role.TRUTH, _CLASSES.search(own)),
        (Role.COVARIATE, _COVARIATE.search(own)),
    ]:
        if match:
            return role, match[0]
    return (Role.TRUTH, "label") if _BARE_LABEL.fullmatch(name.lower()) else (Role.UNKNOWN, "")
