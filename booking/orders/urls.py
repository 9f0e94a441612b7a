from django.urls import path

from booking.orders import views

app_name = "orders"
urlpatterns = [
    path("documents/<int:pk>/order/", views.compare, name="compare"),
    path("orders/settings/<slug:name>/", views.settings, name="settings"),
]
