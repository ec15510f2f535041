"""All that qaviz keeps for the user. Names are labels; what a thing holds is its identity."""
