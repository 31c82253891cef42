from . import api, pages, tokens

app_name = "competitions"

urlpatterns = [*pages.urlpatterns, *api.urlpatterns, *tokens.urlpatterns]
