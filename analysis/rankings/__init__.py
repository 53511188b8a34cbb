"""Which of several systems people prefer, from comparisons or ratings of their outputs."""
