"""A figure by month, with its spread and its trend. Each observation is a month and a value."""

from math import sqrt

# Student's t that is exceeded once in 50 times, either way, by degrees of freedom.
T = {3: 4.541, 4: 3.747, 5: 3.365, 6: 3.143, 7: 2.998, 8: 2.896, 9: 2.821, 10: 2.764}


def mean(values):
    return sum(values) / len(values)


def course_of_means(observations):
    def spread(values):
        middle = mean(values)
        deviation = sqrt(mean([(value - middle) ** 2 for value in values]))
        return max(middle - deviation, 0.0), middle + deviation

    return course(observations, 10, spread)


def course_of_shares(observations, fewest=10):
    def spread(values):
        n, p = len(values), mean(values)
        return [
            (p + 1 / (2 * n) + sign * sqrt(p * (1 - p) / n + 1 / (4 * n * n))) / (1 + 1 / n)
            for sign in (-1, 1)
        ]

    return course(observations, fewest, spread)


def course(observations, fewest, spread):
    months = [
        {"month": name, "count": len(own), "value": mean(own)}
        | dict(zip(("low", "high"), spread(own), strict=True))
        for name in sorted({month for month, _ in observations})
        if len(own := [value for month, value in observations if month == name]) >= fewest
    ][-12:]
    return {"months": months, "trend": trend(months)}


def trend(months):
    ys = [each["value"] for each in months]
    if len(months) < 5 or len(set(ys)) == 1:
        return None
    xs = [int(year) * 12 + int(month) for year, month in (each["month"].split("-") for each in months)]
    xs = [x - mean(xs) for x in xs]
    slope = sum(x * y for x, y in zip(xs, ys, strict=True)) / sum(x * x for x in xs)
    line = [mean(ys) + slope * x for x in xs]
    freedom = len(months) - 2
    error = sqrt(
        sum((y - at) ** 2 for y, at in zip(ys, line, strict=True)) / freedom / sum(x * x for x in xs)
    )
    if abs(slope) <= T[freedom] * error:
        return None
    first, last = (sorted([min(ys), at, max(ys)])[1] for at in (line[0], line[-1]))
    return {"direction": "up" if slope > 0 else "down", "first": first, "last": last}
