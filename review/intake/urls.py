from django.urls import path

from review.intake import views

urlpatterns = [
    path("upload/", views.upload, name="upload"),
    path("upload/<int:pk>/", views.outcome, name="upload-outcome"),
    path("documents/<int:pk>/split/", views.split, name="split"),
    path("documents/<int:pk>/unsplit/", views.unsplit, name="unsplit"),
    path("documents/<int:pk>/unlock/", views.unlock, name="unlock"),
]
