"""What a user takes away: images, the result's folder and the report."""
