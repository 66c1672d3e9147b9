package socketdir

import (
	"errors"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

func defaultDirectory() string { return filepath.Join(os.Getenv("LocalAppData"), "ecsctl-sockets") }

func currentUser() (*windows.SID, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	return user.User.Sid, nil
}

// makePrivate creates a directory that inherits no permissions, and that only this user can enter.
func makePrivate(dir string) error {
	me, err := currentUser()
	if err != nil {
		return err
	}
	// The user is the owner, and the protected access list has one entry: full access for the user.
	sddl := "O:" + me.String() + "D:P(A;OICI;FA;;;" + me.String() + ")"
	descriptor, err := windows.SecurityDescriptorFromString(sddl)
	if err != nil {
		return err
	}
	path, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return err
	}
	attributes := windows.SecurityAttributes{SecurityDescriptor: descriptor}
	attributes.Length = uint32(unsafe.Sizeof(attributes))
	return windows.CreateDirectory(path, &attributes)
}

// checkPrivate returns an error unless dir is a real directory that only trusted accounts can enter.
func checkPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return errors.New("it is a link or a file")
	}
	me, err := currentUser()
	if err != nil {
		return err
	}

	const wanted = windows.OWNER_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION
	descriptor, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, wanted)
	if err != nil {
		return err
	}
	if owner, _, err := descriptor.Owner(); err != nil || owner == nil || !isTrusted(owner, me) {
		return errors.New("another user owns it")
	}
	accessList, _, err := descriptor.DACL()
	if err != nil || accessList == nil {
		return errors.New("it has no access list")
	}
	return checkAccessList(accessList, me)
}

// checkAccessList returns an error unless each entry denies access or allows a trusted account.
func checkAccessList(accessList *windows.ACL, me *windows.SID) error {
	for i := range uint32(accessList.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if err := windows.GetAce(accessList, i, &entry); err != nil {
			return err
		}
		if entry.Header.AceType == windows.ACCESS_DENIED_ACE_TYPE {
			continue
		}
		account := (*windows.SID)(unsafe.Pointer(&entry.SidStart))
		if entry.Header.AceType != windows.ACCESS_ALLOWED_ACE_TYPE || !isTrusted(account, me) {
			return errors.New("other users may enter it")
		}
	}
	return nil
}

// isTrusted reports whether an account is this user's, or could take the directory over anyway.
func isTrusted(account, me *windows.SID) bool {
	return account.Equals(me) ||
		account.IsWellKnown(windows.WinLocalSystemSid) ||
		account.IsWellKnown(windows.WinBuiltinAdministratorsSid)
}
