"""K-means and nearest neighbours: for points, and for the sparse rows of an incidence matrix."""
