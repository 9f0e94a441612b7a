from prometheus_client.parser import text_string_to_metric_families
from pydantic import SecretStr

from documents.models import Job
from privacy import erasure
from tests.support import deliver, picture, processed, text_pdf

TOKEN = "sixteen-letters-or-more"


def test_metrics_need_their_token_and_count_the_work(client, settings, inbox):
    def scrape(token=TOKEN):
        return client.get("/metrics", headers={"Authorization": f"Bearer {token}"})

    def figures():
        families = text_string_to_metric_families(scrape().text)
        return {(s.name.removeprefix("docpipe_"), *s.labels.values()): s.value for f in families for s in f.samples}

    assert scrape("").status_code == scrape("None").status_code == 401
    settings.CONFIG = settings.CONFIG.model_copy(update={"metrics_token": SecretStr(TOKEN)})
    assert scrape("wröng").status_code == 401

    before = figures()
    erasure.erase(
        processed(text_pdf("A note about the party.", "And one about the garden."), inbox).document_id, "asked"
    )
    for label in "abc":
        last = deliver(picture(label), inbox)
    Job.objects.filter(document=last.sha256).update(status="dead")
    now = figures()
    assert [now["jobs_queued", "render"], now["jobs_dead", "render"], now["jobs_running", "render"]] == [2, 1, 0]
    grown = [now[name,] - before[name,] for name in ("arrivals_total", "pages_read_total", "records_total")]
    assert grown == [4, 2, 1]
    assert now["workers_up",] == 0
    assert 0 < now["disk_free_bytes", "home"] <= now["disk_size_bytes", "home"]
