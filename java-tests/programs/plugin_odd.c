#include "plugin.h"

PLUGIN(odd_work)
