from . import pages

app_name = "competitions"

urlpatterns = [*pages.urlpatterns]
