// A named module that reads only java.base, in the boot layer and again in a layer of its own.
// jdk 11
package app;

import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.Set;

public class NamedModule {
    // expect describe 2
    // edge main describe 2
    public static String describe() {
        Module own = NamedModule.class.getModule(), base = Object.class.getModule();
        return own + " " + (own.getLayer() == ModuleLayer.boot())
                + " " + base.isOpen("java.lang", own) + " " + base.isExported("jdk.internal.misc", own);
    }

    public static void main(String[] args) throws Exception {
        System.out.println(describe());
        ModuleFinder finder = ModuleFinder.of(Path.of(System.getProperty("jdk.module.path")));
        Configuration modules = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("app"));
        ClassLoader loader = ModuleLayer.boot().defineModulesWithOneLoader(modules, null).findLoader("app");
        System.out.println(loader.loadClass("app.NamedModule").getMethod("describe").invoke(null));
    }
}
