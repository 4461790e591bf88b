"""Reading each model's answers and scores, and checking that they agree."""
