from django.urls import path

from booking.approvals import views

app_name = "approvals"
urlpatterns = [
    path("", views.mine, name="mine"),
    path("waiting/", views.waiting, name="waiting"),
    path("<int:pk>/", views.decide, name="decide"),
    path("<int:pk>/pages/<int:number>/", views.page_image, name="page-image"),
    path("settings/<slug:name>/", views.settings, name="settings"),
]
