from . import api, console, pages, profile, tokens

app_name = "competitions"

urlpatterns = [
    *pages.urlpatterns,
    *console.urlpatterns,
    *profile.urlpatterns,
    *api.urlpatterns,
    *tokens.urlpatterns,
]
