"""How much each brand is seen. Every table, page and workbook shows these figures."""
