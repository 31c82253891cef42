from . import api, console, pages, profile, publishing, tokens

app_name = "competitions"

urlpatterns = [
    *pages.urlpatterns,
    *console.urlpatterns,
    *profile.urlpatterns,
    *publishing.urlpatterns,
    *api.urlpatterns,
    *tokens.urlpatterns,
]
