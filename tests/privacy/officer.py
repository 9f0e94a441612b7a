"""Works on a person's request through the pages."""

from django.utils import timezone


class Officer:
    def __init__(self, client, user, terms):
        client.force_login(user)
        self.client = client
        self.url = client.post("/privacy/", {"received_on": timezone.localdate(), "terms": terms}).url

    def hits(self):
        """Return what the page lists, by file name."""
        rows = self.client.get(self.url).context["rows"]
        return {(row["summary"] or row["hit"].refusal).file_name: row["hit"] for row in rows}

    def ticks(self, chosen):
        """Each of `chosen` is a filing or a file name. With none, all are ticked."""
        hits = self.hits()
        return [hit.match.pk for name, hit in hits.items() if not chosen or name in chosen or hit.filing in chosen]

    def do(self, action, *chosen):
        return self.client.post(f"{self.url}act/", {"action": action, "match": self.ticks(chosen)})

    def erase(self, *chosen):
        ticks = self.ticks(chosen)
        plan = self.client.post(f"{self.url}act/", {"action": "preview", "match": ticks}).context["plan"]
        return self.client.post(f"{self.url}act/", {"action": "erase", "match": ticks, "plan": plan})

    def close(self):
        return self.client.post(f"{self.url}close/", follow=True)

    def answer(self):
        return self.client.get(f"{self.url}answer/")

    def outcomes(self):
        return {outcome.sha256: outcome for outcome in self.answer().context["answer"].outcomes}
