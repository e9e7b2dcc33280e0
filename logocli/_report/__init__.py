"""Offline HTML pages of brand visibility and of accuracy, and the Excel workbook."""
