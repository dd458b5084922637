from .io.reading import read_features as read_features
from .io.reading import read_labels as read_labels
from .io.reading import read_table as read_table
