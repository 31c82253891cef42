from . import api, console, explanations, pages, profile, publishing, tokens

app_name = "competitions"

urlpatterns = [
    *api.urlpatterns,  # first, because it is the busiest
    *pages.urlpatterns,
    *explanations.urlpatterns,
    *console.urlpatterns,
    *profile.urlpatterns,
    *publishing.urlpatterns,
    *tokens.urlpatterns,
]
