"""A class's results: students' names, common passages, the spreadsheet and the printable report."""
