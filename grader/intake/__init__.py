"""From what students handed in, and the lists that name them, to Submissions. Nothing is unpacked to disk."""
