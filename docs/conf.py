"""Sphinx's settings. `make manual` builds the site from the Markdown files and the docstrings."""

from hardattn import __version__

project, release = "hardattn", __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

# The source folder is the whole project, so that the same links work in the site and in a clone.
root_doc = "docs/index"
include_patterns = [
    "docs/*.md",
    "notebooks/*.md",
    "data/README.md",
    "CONTRIBUTING.md",
    "CHANGELOG.md",
]
exclude_patterns = [".*", "node_modules", "results", "site"]
myst_heading_anchors = 3

default_role = "code"
add_module_names = False
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"hardattn {release}"
html_show_copyright = html_copy_source = False
