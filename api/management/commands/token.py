from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management import CommandError

from api import tokens
from api.models import Token
from documents.roles import Role
from runtime import commands


class Command(commands.Command):
    help = "Print a new API token. The account is created if need be. An existing one keeps its own roles."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the account, such as the name of the program that uses it")
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--role", choices=[role.value for role in Role], help="all that the token may do")
        what.add_argument("--revoke", action="store_true", help="revoke the account's tokens instead")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            name = User._meta.get_field("username").clean(User.normalize_username(options["name"]), None)
        except ValidationError:
            raise CommandError("A name has up to 150 letters, digits and @ . + - _ and nothing else.") from None
        if options["revoke"]:
            if not (revoked := tokens.revoke(Token.objects.filter(user__username=name))):
                raise CommandError(f"{name} has no token to revoke.")
            self.stderr.write(f"Revoked {revoked}.", style_func=str)
        elif User.objects.filter(username=name, is_active=False).exists():
            raise CommandError(f"The account {name} is not active, so its tokens would not work.")
        else:
            self.stdout.write(tokens.issue(name, Role(options["role"]))[1])
