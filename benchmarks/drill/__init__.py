"""The fault drill: servers are killed under reads and writes, and every answer is judged."""
