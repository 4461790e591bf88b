"""How often the review speaks up about sound studies, and how often it finds each trap. All are simulated."""
