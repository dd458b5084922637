"""Which partitioner suits which method? A study on the handwritten digits that come with scikit-learn.

The data are Alpaydin and Kaynak's "Optical Recognition of Handwritten Digits", from the UCI repository.
"""

from importlib.util import find_spec

from sklearn.datasets import load_digits

import consensus_graph as cg

X, digits = load_digits(return_X_y=True)
ensemble = cg.generate_ensemble(X, base="kmeans", n_clusters=range(10, 41), n_partitions=20, random_state=0)

table = cg.compare(
    ensemble,
    10,
    methods=["auto", "cspa", "mcla", "hbgf", "lwea"],
    partitioners=["spectral", "leiden", "linkage", *(["metis"] if find_spec("pymetis") else [])],
    truth=digits,
    random_state=0,
)
columns = ["method", "partitioner", "anmi", "stability", "balance", "ari", "seconds"]
print(table.summary()[columns].sort_values("ari", ascending=False).round(3).to_string(index=False))

members = cg.metrics.against(digits, ensemble, "adjusted_rand")
print(f"\nThe members' ARI is {members.mean():.3f} on average and {members.max():.3f} at best.")
best = table["anmi"].idxmax()
print(f"The run with the best ANMI, which needs no truth, has ARI {table.loc[best, 'ari']:.3f}.")
print(f"Its cluster sizes: {table.labels(best).value_counts().tolist()}")

cg.plot.comparison(table, "ari").figure.savefig("partitioner_study.png", dpi=150)
