#include "area.h"

int main() { launchRectangles(nullptr); }
