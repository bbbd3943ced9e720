"""From the sources' proposals to one calibrated list, and where to cut it."""
