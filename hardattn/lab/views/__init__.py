"""Figures, tables and widgets. `hardattn.views` lists the public ones."""
