; The Windows installer, for Inno Setup 6.3 or later. build.py passes Version and Bundle.

[Setup]
AppId=phasebrush
AppName=phasebrush
AppVersion={#Version}
DefaultDirName={autopf}\phasebrush
DisableProgramGroupPage=yes
UninstallDisplayIcon={app}\phasebrushw.exe
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
; Technicians are seldom administrators; one who is may install for all users.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ChangesAssociations=yes
WizardStyle=modern

[InstallDelete]
; Libraries left by an older release could be loaded in place of the new ones.
Type: filesandordirs; Name: "{app}\_internal"; Check: IsUpgrade

[Files]
Source: "{#Bundle}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\phasebrush"; Filename: "{app}\phasebrushw.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.pbproj"; ValueType: string; ValueData: "phasebrush.project"; Flags: uninsdeletevalue uninsdeletekeyifempty
Root: HKA; Subkey: "Software\Classes\phasebrush.project"; ValueType: string; ValueData: "phasebrush project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\phasebrush.project\DefaultIcon"; ValueType: string; ValueData: "{app}\phasebrushw.exe,0"
Root: HKA; Subkey: "Software\Classes\phasebrush.project\shell\open\command"; ValueType: string; ValueData: """{app}\phasebrushw.exe"" ""%1"""

[Run]
Filename: "{app}\phasebrushw.exe"; Parameters: "demo"; Description: "Open the synthetic sample"; Flags: postinstall nowait skipifsilent

[Code]
function IsUpgrade: Boolean;
begin
  Result := FileExists(ExpandConstant('{app}\phasebrushw.exe'));
end;
