AVERAGE = "def average(values):\n    return sum(values) / len(values)\n"
VARIANCE = "def variance(values):\n    return sum((v - average(values)) ** 2 for v in values) / len(values)\n"
SAMPLE_VARIANCE = VARIANCE.replace("/ len(values)", "/ (len(values) - 1)")
