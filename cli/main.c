#include "cli/base/installation.h"
#include "cli/commands/commands.h"

int main(int argc, char **argv) {
    installation_restore_environment();
    return (int)command_main(argc, argv);
}
