from django.urls import path

from review.type_editor import views

app_name = "types"
urlpatterns = [
    path("", views.overview, name="overview"),
    path("<slug:name>/", views.edit, name="edit"),
    path("<slug:name>/samples/", views.sample_table, name="samples"),
    path("<slug:name>/upload/", views.upload, name="upload"),
    path("<slug:name>/delete/", views.delete, name="delete"),
    path("<slug:name>/history/", views.history, name="history"),
    path("<slug:name>/history/<int:number>/file/", views.download, name="download"),
    path("<slug:name>/history/<int:number>/restore/", views.restore, name="restore"),
]
