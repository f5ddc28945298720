MODULE_LIBS_papi := -lpapi
