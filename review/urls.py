from django.urls import path

from review.deadlines.views import deadlines
from review.views import columns, dashboard, desk, document, files, lists

app_name = "review"
urlpatterns = [
    path("", lists.home, name="home"),
    path("review/", lists.queue, name="queue"),
    path("review/desk/", desk.desk, name="start"),
    path("review/take/", desk.take, name="take"),
    path("review/hold/", desk.hold, name="hold"),
    path("review/<int:pk>/", desk.desk, name="desk"),
    path("review/<int:pk>/interpret/", desk.interpret, name="interpret"),
    path("review/<int:pk>/columns/", columns.columns, name="columns"),
    path("review/<int:pk>/decide/", desk.decide, name="decide"),
    path("review/<int:pk>/reopen/", desk.reopen, name="reopen"),
    path("documents/", lists.documents, name="documents"),
    path("documents/<int:pk>/", document.document, name="document"),
    path("documents/<int:pk>/text/", document.text, name="text"),
    path("documents/<int:pk>/history/", document.history, name="history"),
    path("documents/<int:pk>/records/<int:record_id>/", document.record, name="record"),
    path("documents/<int:pk>/original/", files.original, name="original"),
    path("documents/<int:pk>/pages/<int:number>/", files.page_image, name="page-image"),
    path("documents/<int:pk>/pages/<int:number>/text/", files.page_text, name="page-text"),
    path("deadlines/", deadlines, name="deadlines"),
    path("dashboard/", dashboard.dashboard, name="dashboard"),
]
