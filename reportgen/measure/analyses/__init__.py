"""What a report shows beside a model's metrics."""
