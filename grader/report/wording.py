"""The sentences that the HTML report and the terminal share."""
