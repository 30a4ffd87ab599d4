"""What runs in the same process as a student's code. It never imports the judge or the secret."""
