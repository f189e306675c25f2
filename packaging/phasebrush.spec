# PyInstaller's recipe for Linux, Windows and macOS. It bundles the installed package: run it through build.py.

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from phasebrush import __version__
from phasebrush.files.project_file import PROJECT_SUFFIX
from phasebrush.resources import resource

ICON = None if sys.platform == "linux" else str(resource("icons", "phasebrush.png"))  # PyInstaller converts it
PROJECT_TYPE = "org.phasebrush.project"

analysis = Analysis(
    [str(Path(SPECPATH, "launcher.py"))],
    # Both import their modules by name.
    hiddenimports=collect_submodules("phasebrush") + collect_submodules("imagecodecs"),
    # The metadata holds each library's licence.
    datas=collect_data_files("phasebrush") + copy_metadata("phasebrush", recursive=True),
    excludes=["readline", "tkinter"],  # unused, and readline is under the GPL
    module_collection_mode={"phasebrush": "pyz+py"},  # numba caches a kernel only if it finds the source file
)
modules = PYZ(analysis.pure)


def program(name, console):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=ICON, upx=False)


# A Windows program either has a console or can never print, so there are two, as with python and pythonw.
programs = [program("phasebrush", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("phasebrushw", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="phasebrush", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="phasebrush.app",
        icon=ICON,
        bundle_identifier="org.phasebrush.phasebrush",
        version=__version__,
        info_plist={
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "phasebrush project",
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [PROJECT_TYPE],
                },
                {
                    "CFBundleTypeName": "Micrograph",
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "Alternate",
                    "LSItemContentTypes": ["public.tiff", "public.png", "public.jpeg", "com.microsoft.bmp"],
                },
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": PROJECT_TYPE,
                    "UTTypeDescription": "phasebrush project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": [PROJECT_SUFFIX.removeprefix(".")]},
                }
            ],
        },
    )
