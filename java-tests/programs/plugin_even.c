#include "plugin.h"

PLUGIN(even_work)
