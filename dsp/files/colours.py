"""Okabe and Ito's colour-blind-safe palette, shared by the window, figures and reports."""

MATERIAL_COLOURS = {"wood": "#E69F00", "metal": "#CC79A7", "glass": "#56B4E9"}
SERIES_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#777777")
