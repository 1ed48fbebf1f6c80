"""Building a method, its stages and the metrics, and giving them what they ask for."""
