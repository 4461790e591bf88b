"""The versioned document that holds all that a report shows. Any key called `detail` is private."""
