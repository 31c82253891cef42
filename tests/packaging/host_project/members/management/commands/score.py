from django.core.management import BaseCommand


class Command(BaseCommand):
    help = "The club's own command, whose name Brierpatch also uses."

    def handle(self, **options):
        self.stdout.write("The club leads 2–1.")
