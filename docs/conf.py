"""Sphinx's settings. architecture.md gives the command that builds the site."""

import sys
from importlib.metadata import version as installed_version
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "_site"))

project = "consensus_graph"
release = installed_version("consensus-graph")
extensions = ["myst_parser", "sphinx.ext.napoleon", "reference"]

myst_enable_extensions = ["colon_fence"]
myst_heading_anchors = 4
smartquotes_action = "D"  # Dashes only: a quoted option must stay as it is typed.

default_role = "py:obj"
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_rtype = False
maximum_signature_line_length = 88
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = project
html_static_path = ["_site/style.css"]
html_css_files = ["style.css"]
html_show_copyright = False
html_copy_source = False
html_domain_indices = False
