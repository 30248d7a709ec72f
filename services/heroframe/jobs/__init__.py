"""Jobs: their records in Redis, their files in the store, and the workers that move them on."""
