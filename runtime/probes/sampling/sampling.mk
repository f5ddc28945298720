MODULE_LIBS_sampling := -lunwind-generic -lunwind
