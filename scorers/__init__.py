"""Reading each answer: labels, the regex reader, the model grader, and metrics."""
