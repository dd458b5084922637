"""The table of Huang, Wang and Lai, "Locally Weighted Ensemble Clustering" (IEEE Trans. Cybernetics, 2018).

The folder holds their pools (huangdonghere/LWEA_LWGP) as lwec_NAME.npz, with `labels` (samples × members)
and `truth`. If the study is stopped, run it again to resume.
"""

import argparse
from pathlib import Path

import numpy as np

import consensus_graph as cg

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("draws", type=int, nargs="?", default=100)
arguments = parser.parse_args()

files = {
    path.stem.removeprefix("lwec_"): np.load(path) for path in sorted(arguments.folder.glob("lwec_*.npz"))
}
pools = {name: (file["labels"], file["truth"]) for name, file in files.items()}
strehl_and_ghosh = [cg.MCLA("metis"), cg.CSPA("metis"), cg.HGPA("kahypar")]

study = cg.benchmark(
    pools,
    methods=["lwea", "lwgp", "eac", "hbgf", *strehl_and_ghosh, "kcc", "sec"],
    measures=["nmi_max", "ari"],
    sizes=10,
    n_draws=arguments.draws,
    shuffle=True,
    output="lwec",
    random_state=0,
    n_jobs=-1,
)
print(study.table("nmi_max").to_string(), study.table("ari").to_string(), study.friedman(), sep="\n\n")
Path("lwec/table.tex").write_text(study.to_latex(), encoding="utf-8")
cg.plot.critical_difference(study).figure.savefig("lwec/ranks.png", dpi=150)
