"""Plain functions from results to Plotly figures and HTML."""
