"""The trusted side: starts children, holds them to their limits, and believes nothing that they say."""
