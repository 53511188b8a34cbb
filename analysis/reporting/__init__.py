"""The report, and its forms: HTML, LaTeX, text and plots."""
