from django.urls import path

from privacy.views import documents, processing_record, requests, retention

app_name = "privacy"
urlpatterns = [
    path("", requests.overview, name="requests"),
    path("requests/<int:pk>/", requests.request_page, name="request"),
    path("requests/<int:pk>/act/", requests.act, name="act"),
    path("requests/<int:pk>/close/", requests.close, name="close"),
    path("requests/<int:pk>/answer/", requests.answer, name="answer"),
    path("documents/", documents.kept, name="kept"),
    path("documents/<int:pk>/", documents.document, name="document"),
    path("erasures/", documents.receipts, name="receipts"),
    path("erasures/<int:pk>/allow/", documents.allow, name="allow"),
    path("log/", documents.log, name="log"),
    path("retention/", retention.overview, name="retentions"),
    path("retention/<slug:name>/", retention.edit, name="retention"),
    path("record/", processing_record.record, name="record"),
]
